// Package calibration holds the built-in scenarios' calibration records.
package calibration

import "embed"

// Records has the JSON that "inquest audit --record" wrote for each scenario.
//
//go:embed *.json
var Records embed.FS
