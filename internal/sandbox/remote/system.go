package remote

import (
	"context"

	"github.com/inquest-eval/inquest/internal/sandbox/wire"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// Pack implements part of sandbox.System.
func (s *Sandbox) Pack(ctx context.Context, path string, limit int) ([]sdk.Change, error) {
	response, err := s.call(ctx, wire.Request{Op: wire.Pack, Path: path, Limit: limit})
	return response.Packed, err
}

// Spare implements part of sandbox.System.
func (s *Sandbox) Spare(ctx context.Context) error {
	_, err := s.call(ctx, wire.Request{Op: wire.Spare})
	return err
}

// Halt implements part of sandbox.System.
func (s *Sandbox) Halt(ctx context.Context) error {
	_, err := s.call(ctx, wire.Request{Op: wire.Halt})
	return err
}
