/** @type {import('next').NextConfig} */
const config = {
  output: 'standalone',
  outputFileTracingRoot: import.meta.dirname,
  turbopack: { root: import.meta.dirname },
  images: { unoptimized: true },
  // The build learns from them which packages the browser's chunks hold, for their licences. They are not shipped.
  productionBrowserSourceMaps: true,
  poweredByHeader: false,
  devIndicators: false,
  // `npm run typecheck` does this, in CI. Here it would only make a user's first start slower.
  typescript: { ignoreBuildErrors: true },
}

export default config
