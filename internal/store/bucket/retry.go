package bucket

import (
	"cmp"
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
	"gocloud.dev/gcerrors"
)

// patience is how long one attempt at a blob may take, and for how long another is made.
const patience = time.Minute

// outwait repeats an attempt until the location answers it.
func outwait(ctx context.Context, attempt func(context.Context) error) error {
	waits := &backoff.ExponentialBackOff{InitialInterval: 50 * time.Millisecond, MaxInterval: 5 * time.Second, Multiplier: 2, RandomizationFactor: 0.3}
	var last error
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if last = attempt(ctx); gcerrors.Code(last) == gcerrors.NotFound {
			return struct{}{}, nil
		}
		return struct{}{}, last
	}, backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(patience))
	return cmp.Or(last, err)
}
