const ROLE = '"arn:aws:iam::111111111111:role/example"'

/** What the AWS provider requires of each type, so that the sample's code has only the faults that it is meant to have. */
const REQUIRED: Record<string, string[]> = {
  aws_cloudfront_distribution: [
    'enabled = true',
    ...block('origin', 'domain_name = "example.com"', 'origin_id = "app"'),
    ...block(
      'default_cache_behavior',
      'allowed_methods = ["GET", "HEAD"]',
      'cached_methods = ["GET", "HEAD"]',
      'target_origin_id = "app"',
      'viewer_protocol_policy = "https-only"',
    ),
    ...block('restrictions', ...block('geo_restriction', 'restriction_type = "none"')),
    ...block('viewer_certificate', 'cloudfront_default_certificate = true'),
  ],
  aws_cloudwatch_dashboard: ['dashboard_name = "main"', 'dashboard_body = "{}"'],
  aws_db_instance: ['instance_class = "db.t3.small"'],
  aws_db_subnet_group: ['subnet_ids = ["subnet-1", "subnet-2"]'],
  aws_ecs_cluster: ['name = "main"'],
  aws_ecs_service: ['name = "main"'],
  aws_eks_cluster: ['name = "main"', `role_arn = ${ROLE}`, ...block('vpc_config', 'subnet_ids = ["subnet-1"]')],
  aws_elasticache_cluster: ['cluster_id = "main"'],
  aws_iam_role: ['assume_role_policy = "{}"'],
  aws_lambda_function: ['function_name = "invoices"', `role = ${ROLE}`],
  aws_lb_listener_rule: [
    'listener_arn = "arn:aws:elasticloadbalancing:eu-west-1:111111111111:listener/app/main/1/1"',
    ...block('action', 'type = "forward"'),
    ...block('condition', ...block('path_pattern', 'values = ["/*"]')),
  ],
  aws_rds_cluster: ['engine = "aurora-postgresql"'],
  aws_route53_record: ['zone_id = "Z1"', 'name = "app"', 'type = "A"'],
  aws_route53_zone: ['name = "example.internal"'],
}

function block(header: string, ...lines: string[]): string[] {
  return lines.length > 0 ? [`${header} {`, ...lines.map((line) => `  ${line}`), '}'] : [`${header} {}`]
}

export function resourceBlocks(addresses: readonly string[]): string {
  return addresses
    .map((address) => {
      const [type = '', name] = address.split('.')
      return `${block(`resource "${type}" "${name}"`, ...(REQUIRED[type] ?? [])).join('\n')}\n`
    })
    .join('\n')
}
