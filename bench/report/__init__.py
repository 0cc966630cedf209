"""Makes the report from measured results. docs/report.md is the manual."""
