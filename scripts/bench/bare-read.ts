// The least that a check must do: `bare-read FOLDER` reads every file, parses each state and prints their number.
import { readdirSync, readFileSync } from 'node:fs'

let states = 0
const folders = process.argv.slice(2)
for (const folder of folders) {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = `${folder}/${entry.name}`
    if (entry.isDirectory()) {
      folders.push(path)
      continue
    }
    const text = readFileSync(path, 'utf8')
    if (path.endsWith('.tfstate') && JSON.parse(text)) states++
  }
}
console.log(states)
