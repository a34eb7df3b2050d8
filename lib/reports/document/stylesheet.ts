/** A report is a document to send and print, so it is light whatever the reader's theme. */
export const STYLESHEET = `
:root { color-scheme: light; --ink: #1b2230; --muted: #566173; --line: #dfe3ea; --wash: #f3f5f8; --tone: #4c5d7a }
.blocked, .blocker { --tone: #b42318 }
.needs-work, .warning { --tone: #a15600 }
.unverified, .gap { --tone: #6f42c1 }
.ready { --tone: #175cd3 }
.done { --tone: #067647 }
* { box-sizing: border-box; print-color-adjust: exact; -webkit-print-color-adjust: exact }
body { margin: 0; color: var(--ink); background: #fff; font: 15px/1.5 system-ui, -apple-system, "Segoe UI", sans-serif }
main, nav { max-width: 1080px; margin: 0 auto; padding: 0 28px }
main { padding-bottom: 64px }
nav { display: flex; flex-wrap: wrap; gap: 2px 14px; padding-top: 14px; font-size: 13px }
nav strong { color: #175cd3 }
nav a { color: var(--muted); text-decoration: none }
nav a:hover { text-decoration: underline }
a { color: #175cd3 }
h1, h2, h3, h4 { line-height: 1.25; break-after: avoid; overflow-wrap: anywhere }
h1 { margin: 16px 0 4px; font-size: 28px; letter-spacing: -0.02em }
h2 { margin: 36px 0 10px; padding-bottom: 6px; border-bottom: 2px solid var(--ink); font-size: 19px }
header + section h2 { margin-top: 18px }
h3 { margin: 26px 0 6px; font-size: 16.5px }
h4 { margin: 18px 0 4px; font-size: 15px }
p, ul, ol { margin: 8px 0; overflow-wrap: anywhere }
ul, ol { padding-left: 22px }
li { margin: 5px 0; break-inside: avoid }
li li, li p, li ul { margin: 1px 0 }
li ul { padding-left: 0; list-style: none; color: var(--muted); font-size: 14px }
ol > li::marker { font-weight: 600 }
.aside { color: var(--muted); font-size: 13.5px }
.alert { padding: 6px 12px; border-left: 3px solid #c77700; background: #fff7e8; break-inside: avoid }
code, pre { font-family: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace; font-size: 0.86em }
td code { display: inline-block; max-width: 100% }
code { padding: 1px 3px; border-radius: 4px; background: var(--wash); overflow-wrap: anywhere }
a code { text-decoration: underline }
pre { margin: 6px 0; padding: 8px 12px; border-radius: 6px; background: var(--wash); white-space: pre-wrap; overflow-wrap: anywhere; break-inside: avoid }
table { width: 100%; margin: 10px 0; border-collapse: collapse; font-size: 14px }
th, td { padding: 5px 14px 5px 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top }
thead th { color: var(--muted); font-size: 12px; font-weight: 600; white-space: nowrap }
tr { break-inside: avoid }
td:first-child { min-width: 6em; max-width: 22em }
.number { width: 1%; text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
.status { display: inline-block; padding: 0 8px; border: 1px solid; border-radius: 99px; color: var(--tone); font-size: 12.5px; font-weight: 600; line-height: 1.5; white-space: nowrap; vertical-align: 1px }
.chart { break-inside: avoid }
.chart th, .chart td { padding-block: 3px; vertical-align: middle }
.chart tbody th { width: 8.5em; font-weight: 400; white-space: nowrap }
.chart tbody .number { font-weight: 600 }
.chart .track:not(:last-child) { width: 26% }
.bar { display: block; min-width: 3px; height: 14px; border-radius: 3px; background: var(--tone) }
details { margin: 10px 0 }
summary { color: var(--muted); font-size: 14px; cursor: pointer; break-after: avoid }
figure { margin: 12px 0; break-inside: avoid }
figure > svg { display: block; max-width: 100%; height: auto; margin: auto }
@page { margin: 16mm 14mm; @bottom-right { content: counter(page) " / " counter(pages); color: #566173; font: 9px system-ui, sans-serif } }
@media print {
  html { zoom: 0.8 }
  nav { display: none }
  main { max-width: none; padding: 0 }
  summary { list-style: none; font-weight: 600 }
  details:not(.left-out)::details-content { content-visibility: visible }
  .continued > summary { display: none }
  .left-out:not([open]) > summary::after { content: ": not printed. Open this file to copy them."; font-weight: 400 }
  figure > svg { width: auto; max-height: 320mm }
}
`
