import { isKnownRelease, parseTargetRelease } from '@/lib/terraform/compatibility/releases'
import { compareReleases, formatRelease, type Release, releaseFrom, toolName } from '@/lib/terraform/version'
import { judge } from '../judge'
import type { Target, UpgradeKind } from '../target'
import { planBinaryUpgrade } from './plan/plan'
import { procedureOf } from './plan/procedure'
import { binaryStepChecker } from './plan/step-checker'
import { BINARY_RULES } from './rules'
import { newerTargetMessage } from './rules/newer-target'
import { binaryUpgradeOf } from './upgrade'

export const binaryUpgrades: UpgradeKind = {
  parse: (text) => binaryTarget(parseTargetRelease(text)),
  rules: BINARY_RULES,
}

export function binaryTarget(release: Release): Target {
  return {
    text: formatRelease(release),
    label: `${toolName(release.tool)} ${release.version}`,
    version: formatRelease(release),
    binary: release,
    assess: (view, facts) => judge(binaryUpgradeOf(view, facts, release), BINARY_RULES),
    notices: () => (isKnownRelease(release) ? [] : [newerTargetMessage(release)]),
    plan: (assessment) => planBinaryUpgrade(assessment, release),
    stepChecker: (view, plan) => binaryStepChecker(view, plan, release),
    procedure: procedureOf,
    compareVersions: (a, b) => compareReleases(releaseFrom(a), releaseFrom(b)),
  }
}
