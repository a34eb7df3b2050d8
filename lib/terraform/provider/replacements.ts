const resource = (type: string): string => `the \`${type}\` resource`
const names = (...all: string[]): string => all.map((name) => `\`${name}\``).join(' and ')

/** What the upgrade guides put in place of a type or a member that was removed or deprecated. */
export const REPLACEMENTS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    'provider.assume_role.duration_seconds': names('duration'),
    'provider.s3_force_path_style': names('s3_use_path_style'),
    'provider.shared_credentials_file': names('shared_credentials_files'),
    'provider.skip_provider_registration': names('resource_provider_registrations'),

    'aws_api_gateway_deployment.canary_settings': resource('aws_api_gateway_stage'),
    'aws_api_gateway_deployment.execution_arn': resource('aws_api_gateway_stage'),
    'aws_api_gateway_deployment.invoke_url': resource('aws_api_gateway_stage'),
    'aws_api_gateway_deployment.stage_description': resource('aws_api_gateway_stage'),
    'aws_api_gateway_deployment.stage_name': resource('aws_api_gateway_stage'),
    'aws_autoscaling_attachment.alb_target_group_arn': names('lb_target_group_arn'),
    'aws_autoscaling_group.tags': names('tag'),
    'aws_batch_compute_environment.compute_environment_name': names('name'),
    'aws_batch_compute_environment.compute_environment_name_prefix': names('name_prefix'),
    'aws_batch_job_queue.compute_environments': names('compute_environment_order'),
    'aws_db_instance.name': names('db_name'),
    'aws_dms_endpoint.s3_settings': resource('aws_dms_s3_endpoint'),
    'aws_dx_gateway_association.vpn_gateway_id': names('associated_gateway_id'),
    'aws_eip.vpc': names('domain'),
    'aws_eks_addon.resolve_conflicts': names('resolve_conflicts_on_create', 'resolve_conflicts_on_update'),
    'aws_elasticache_replication_group.availability_zones': names('preferred_cache_cluster_azs'),
    'aws_elasticache_replication_group.cluster_mode': names('num_node_groups', 'replicas_per_node_group'),
    'aws_elasticache_replication_group.number_cache_clusters': names('num_cache_clusters'),
    'aws_elasticache_replication_group.replication_group_description': names('description'),
    'aws_flow_log.log_group_name': names('log_destination'),
    'aws_guardduty_detector.datasources': resource('aws_guardduty_detector_feature'),
    'aws_guardduty_organization_configuration.auto_enable': names('auto_enable_organization_members'),
    'aws_instance.cpu_core_count': names('cpu_options.core_count'),
    'aws_instance.cpu_threads_per_core': names('cpu_options.threads_per_core'),
    'aws_networkmanager_core_network.base_policy_region': names('base_policy_regions'),
    'aws_opensearch_domain.kibana_endpoint': names('dashboard_endpoint'),
    'aws_redshift_cluster.logging': resource('aws_redshift_logging'),
    'aws_redshift_cluster.snapshot_copy': resource('aws_redshift_snapshot_copy'),
    'aws_route.instance_id': names('network_interface_id'),
    'aws_route_table.route.instance_id': names('network_interface_id'),
    'aws_ssm_association.instance_id': names('targets'),
    'data.aws_batch_compute_environment.compute_environment_name': names('name'),
    'data.aws_iam_policy_document.override_json': names('override_policy_documents'),
    'data.aws_iam_policy_document.source_json': names('source_policy_documents'),
    'data.aws_identitystore_group.filter': names('alternate_identifier'),
    'data.aws_identitystore_user.filter': names('alternate_identifier'),
    'data.aws_opensearch_domain.kibana_endpoint': names('dashboard_endpoint'),
    'data.aws_region.name': names('region'),
    'data.aws_subnet_ids': 'the `aws_subnets` data source',
    'data.aws_vpc_endpoint_service.region': names('service_region'),
    'data.aws_vpc_peering_connection.region': names('requester_region'),

    'google_bigtable_table_iam_binding.instance': names('instance_name'),
    'google_bigtable_table_iam_member.instance': names('instance_name'),
    'google_bigtable_table_iam_policy.instance': names('instance_name'),
    'google_compute_subnetwork.enable_flow_logs': names('log_config'),
    'google_sql_database_instance.settings.ip_configuration.require_ssl': names('ssl_mode'),
    'google_storage_bucket.lifecycle_rule.condition.no_age': names('send_age_if_zero'),

    'azurerm_route_table.disable_bgp_route_propagation': names('bgp_route_propagation_enabled'),
    'azurerm_servicebus_queue.enable_batched_operations': names('batched_operations_enabled'),
    'azurerm_servicebus_queue.enable_express': names('express_enabled'),
    'azurerm_servicebus_queue.enable_partitioning': names('partitioning_enabled'),
    'azurerm_subnet.enforce_private_link_endpoint_network_policies': names('private_endpoint_network_policies'),
    'azurerm_subnet.private_endpoint_network_policies_enabled': names('private_endpoint_network_policies'),
    'azurerm_virtual_network.subnet.address_prefix': names('address_prefixes'),
    'data.azurerm_storage_account.enable_https_traffic_only': names('https_traffic_only_enabled'),
  }),
)

/** @param name a type, or a type and the path of a member */
export function replacementOf(name: string): string | null {
  return REPLACEMENTS.get(name) ?? null
}
