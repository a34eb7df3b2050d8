/** @type {import('next').NextConfig} */
const config = {
  output: 'standalone',
  distDir: process.env.TFLEET_NEXT_DIR ?? '.next',
  outputFileTracingRoot: import.meta.dirname,
  turbopack: { root: import.meta.dirname },
  images: { unoptimized: true },
  poweredByHeader: false,
  devIndicators: false,
  typescript: { ignoreBuildErrors: Boolean(process.env.TFLEET_NEXT_DIR) },
}

export default config
