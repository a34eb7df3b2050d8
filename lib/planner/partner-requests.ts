import type { FleetView } from '@/lib/analysis/fleet-view'
import { hasReached } from '@/lib/analysis/versions'
import { releaseFrom } from '@/lib/terraform/version'
import type { PartnerRequest } from './plan'

/** Whether tfleet.yaml now gives the partner the version that was asked for. */
export function isRequestMet({ partners }: FleetView, { partner, to }: PartnerRequest): boolean {
  return partners.some(({ name, versions }) => name === partner && hasReached(versions.release, releaseFrom(to)))
}
