package worker

import "time"

// SetMaxUncalled spares a test the polls of half an hour.
func SetMaxUncalled(limit time.Duration) (undo func()) {
	was := maxUncalled
	maxUncalled = limit
	return func() { maxUncalled = was }
}
