import type { Place } from '@/lib/fleet/model'
import { parentPath } from '@/lib/terraform/file-tree'
import { toolName } from '@/lib/terraform/version'
import { type Change, NO_CHANGE, OWN_PIN, type StackToPatch } from './change'
import { ownUnitFile, quotedSetting } from './settings'
import { refuse } from './unsafe-edit'

/** Changes `terraform_binary` where it names the old version, as `/opt/terraform-1.5.7` does, or the other tool. */
export function binaryChange(subject: StackToPatch): Change {
  const { facts, code, to } = subject
  const switchesTool = code.kind === 'terragrunt' && (facts.versions.tool ?? 'terraform') !== to.tool
  const versioned = code.pin?.kind === 'terraform-binary' ? code.pin : null
  if (!switchesTool && !versioned) return NO_CHANGE
  const place = code.binarySetting ?? versioned
  if (!place || place.file === 'tfleet.yaml') {
    if (versioned) refuse('`TG_TF_PATH` in tfleet.yaml names its binary. Change it there, and where Terragrunt runs.')
    const advice = `No pin tells Terragrunt which tool to run. Point \`terraform_binary\` or \`TG_TF_PATH\` at ${toolName(to.tool)}.`
    return { splices: [], warnings: [advice] }
  }
  const unclear = (): never =>
    refuse(`tfleet cannot tell what \`terraform_binary\` in \`${place.file}\` should become.`)
  return settingChange(subject, place, unclear, (text) => {
    const name = to.tool === 'opentofu' ? 'tofu' : 'terraform'
    const ofTool = switchesTool ? text.replace(/(terraform|(open)?tofu)(?=[^/]*$)/i, name) : text
    // A folder that is named after the old tool most likely does not hold the new one.
    if (switchesTool && (ofTool === text || /(terraform|tofu|tfenv).*\//i.test(text))) return unclear()
    if (!versioned) return ofTool
    return versioned.version ? ofTool.replaceAll(versioned.version, to.version) : unclear()
  })
}

function settingChange(
  subject: StackToPatch,
  place: Place,
  unclear: () => never,
  rewrite: (text: string) => string,
): Change {
  const { code, to, checkout } = subject
  const splice =
    checkout.open(place.file).replaceInLine(place.line, quotedSetting('terraform_binary'), rewrite) ?? unclear()
  const warnings = [`\`terraform_binary\` now names \`${splice.text}\`, which must be installed where it runs.`]
  const isShared = parentPath(place.file) !== code.path && checkout.staying(checkout.stacksUsing(place), to).length > 0
  const unit = isShared ? ownUnitFile(subject) : null
  if (unit) return { splices: [unit.append(`\nterraform_binary = "${splice.text}"\n`)], claims: [OWN_PIN], warnings }
  checkout.requireAllUpgrade(place, to)
  return { splices: [splice], warnings }
}
