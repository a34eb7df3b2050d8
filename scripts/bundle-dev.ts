import { bundleCli } from './bundle-cli'

await bundleCli(process.argv[2] ?? '')
