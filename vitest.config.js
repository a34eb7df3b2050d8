import { defineConfig } from 'vitest/config'

export default defineConfig({
  resolve: { alias: { '@': import.meta.dirname } },
  test: {
    env: {
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
      CHECKPOINT_DISABLE: '1',
      NEXT_TELEMETRY_DISABLED: '1',
      no_proxy: '127.0.0.1,localhost,::1',
    },
    setupFiles: ['test/support/loopback-only.js'],
    testTimeout: 120_000,
    hookTimeout: 180_000,
    maxWorkers: 2,
    projects: [
      {
        extends: true,
        test: { name: 'unit', include: ['test/**/*.test.ts'], exclude: ['test/real/**'], isolate: false },
      },
      { extends: true, test: { name: 'real', include: ['test/real/**/*.test.ts'], testTimeout: 400_000 } },
    ],
  },
})
