package docker

import (
	"context"
	"errors"
	"fmt"

	"github.com/inquest-eval/inquest/internal/sandbox"
)

// Diagnose implements [sandbox.Backend].
func (b *Backend) Diagnose(ctx context.Context) []sandbox.Finding {
	d, err := b.connect(ctx)
	if err != nil {
		return []sandbox.Finding{finding("docker", "", err)}
	}
	_, guestErr := b.readGuest(d)
	findings := []sandbox.Finding{
		finding("docker", fmt.Sprintf("%s, %s, with %s, at %s", d.info.ServerVersion, d.kind, d.runtime, d.DaemonHost()), nil),
		finding("guest", "built for Linux on "+d.info.Architecture, guestErr),
	}
	switch _, err := b.findImage(ctx, d); {
	case errors.Is(err, errNoImage):
		findings = append(findings, finding("image", "not built yet; the first run builds it", nil))
	case err != nil:
		findings = append(findings, finding("image", "", err))
	case guestErr == nil:
		report, err := b.Prepare(ctx, nil)
		findings = append(findings, finding("image", report.ImageDigest, err))
		if err == nil {
			findings = append(findings, sandbox.DiagnoseContract(ctx, b))
		}
	}
	return append(findings, d.report("").Findings("To enforce it, give the daemon cgroup v2 with the cpu controller delegated (see docs/sandbox.md).")...)
}

func finding(name, detail string, err error) sandbox.Finding {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return sandbox.Finding{Name: name, Detail: refused.reason, Remedy: refused.remedy}
	}
	if err != nil {
		return sandbox.Finding{Name: name, Detail: err.Error(), Remedy: "See the requirements in docs/sandbox.md."}
	}
	return sandbox.Finding{Name: name, OK: true, Detail: detail}
}
