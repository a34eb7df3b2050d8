import { defineConfig } from '@playwright/test'

export default defineConfig({
  testDir: 'test/browser',
  globalSetup: './test/browser/serve-sample.ts',
  timeout: 120_000,
  expect: { timeout: 20_000 },
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  use: {
    // The global setup sets it, and workers load this file after that.
    baseURL: process.env.TFLEET_TEST_URL,
    viewport: { width: 1280, height: 800 },
    launchOptions: { executablePath: process.env.TFLEET_CHROMIUM ?? '/usr/bin/chromium' },
    screenshot: 'only-on-failure',
  },
})
