package bubblewrap

import "slices"

// CopyBase makes the backend do without an overlay.
func (b *Backend) CopyBase() {
	b.adjust = func(p *plan) { p.setup.CopyBase = true }
}

// Weaken leaves an option out of bubblewrap's command line, and adds a mount to it.
func (b *Backend) Weaken(without string, mount ...string) {
	b.adjust = func(p *plan) {
		p.options = slices.DeleteFunc(p.options, func(option string) bool { return option == without })
		if len(mount) > 0 {
			p.bind(mount[0], mount[1], mount[2])
		}
	}
}

// KeepRoot makes root's sandboxes root on the host.
func (b *Backend) KeepRoot() { b.store.Owner = 0 }
