import type { FleetView } from '@/lib/analysis/fleet-view'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { cached, required } from '@/lib/common/collections'
import { UserError } from '@/lib/common/errors'
import { listOf } from '@/lib/common/text'
import { isKnownRelease, parseTargetRelease } from '@/lib/terraform/compatibility/releases'
import { compareReleases, formatRelease, type Release, releaseFrom, toolName } from '@/lib/terraform/version'
import type { Target, UpgradeKind } from '../target'
import { BinaryAssessor } from './assess'
import { binariesInUse } from './inventory'
import { planBinaryUpgrade } from './plan/plan'
import { procedureOf } from './plan/procedure'
import { binaryStepChecker } from './plan/step-checker'
import { BINARY_RULES } from './rules'
import { newerTargetMessage } from './rules/newer-target'
import { sharedPin } from './rules/shared-pin'

export const binaryUpgrades: UpgradeKind = {
  parse(text) {
    const [release, forOtherTool, ...rest] = text.split(',').map(parseTargetRelease)
    if (rest.length > 0 || forOtherTool?.tool === release?.tool)
      throw new UserError(`"${text}" is not a target. Give one release, or one for each tool as in 1.9.8,tofu-1.9.1.`)
    return binaryTarget(required(release), forOtherTool)
  },
  rules: [...BINARY_RULES, sharedPin],
  inventory: binariesInUse,
}

/** @param forOtherTool the release for the stacks that run its tool, which would otherwise switch tools */
export function binaryTarget(release: Release, forOtherTool?: Release): Target {
  const releases = forOtherTool ? [release, forOtherTool] : [release]
  const releaseFor = ({ versions: { tool } }: StackFacts): Release =>
    tool === forOtherTool?.tool ? forOtherTool : release
  const assessors = new WeakMap<FleetView, BinaryAssessor>()
  return {
    text: releases.map(formatRelease).join(','),
    label: listOf(releases.map(({ tool, version }) => `${toolName(tool)} ${version}`)),
    version: formatRelease(release),
    binary: release,
    assess: (view, facts) => cached(assessors, view, () => new BinaryAssessor(view, releaseFor)).assess(facts),
    notices: () => releases.filter((one) => !isKnownRelease(one)).map(newerTargetMessage),
    plan: planBinaryUpgrade,
    stepChecker: (view, plan) => binaryStepChecker(view, plan, releaseFor),
    procedure: procedureOf,
    compareVersions: (a, b) => compareReleases(releaseFrom(a), releaseFrom(b)),
  }
}
