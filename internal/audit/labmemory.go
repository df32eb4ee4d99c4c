package audit

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/inquest-eval/inquest/scenario"
	sdk "github.com/inquest-eval/inquest/scenario/sandbox"
)

// A labMemory spares a field's runs from repeating the same work in a lab. Many attacks and
// most mutants hand the grader the same files, and a fresh sandbox with the same files and the
// same commands gives the same results. The oracle's runs, which test that, never use it.
type labMemory struct {
	// results maps the digest of a sandbox's whole history to its last operation's result.
	results sync.Map
}

func (m *labMemory) over(lab scenario.Lab) scenario.Lab { return rememberingLab{lab, m} }

type rememberingWorld struct {
	scenario.World
	memory *labMemory
}

func (w rememberingWorld) Check(ctx context.Context, lab scenario.Lab) ([]scenario.Check, error) {
	return w.World.Check(ctx, w.memory.over(lab))
}

func (w rememberingWorld) Tools() []scenario.Tool {
	tools := slices.Clone(w.World.Tools())
	for i, tool := range tools {
		tools[i].Run = func(call *scenario.Call) (string, error) {
			remembering := *call
			remembering.Recorder = func(run func(context.Context, scenario.Lab) (json.RawMessage, error)) (json.RawMessage, error) {
				return call.Recorder(func(ctx context.Context, lab scenario.Lab) (json.RawMessage, error) {
					return run(ctx, w.memory.over(lab))
				})
			}
			return tool.Run(&remembering)
		}
	}
	return tools
}

type rememberingLab struct {
	lab    scenario.Lab
	memory *labMemory
}

func (l rememberingLab) Open(_ context.Context, files []scenario.File, services ...scenario.Service) (sdk.Sandbox, error) {
	return &lazySandbox{
		memory: l.memory, history: digestFiles(files) + digestServices(services),
		open: func(ctx context.Context) (sdk.Sandbox, error) { return l.lab.Open(ctx, files, services...) },
	}, nil
}

// A lazySandbox starts only when it is asked something new, and then first catches up.
type lazySandbox struct {
	memory *labMemory
	open   func(context.Context) (sdk.Sandbox, error)

	mu      sync.Mutex
	history string
	skipped []func(context.Context, sdk.Sandbox) error
	box     sdk.Sandbox
}

func recall[T any](ctx context.Context, s *lazySandbox, operation []any, do func(context.Context, sdk.Sandbox) (T, error)) (T, error) {
	var result T
	s.mu.Lock()
	defer s.mu.Unlock()
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode([]any{s.history, operation}); err != nil {
		return result, err
	}
	s.history = fmt.Sprintf("%x", hash.Sum(nil))
	if known, found := s.memory.results.Load(s.history); found && s.box == nil {
		s.skipped = append(s.skipped, func(ctx context.Context, box sdk.Sandbox) error {
			_, err := do(ctx, box)
			return err
		})
		return known.(T), nil
	}
	if err := s.start(ctx); err != nil {
		return result, err
	}
	result, err := do(ctx, s.box)
	// Whether a command runs into a limit may depend on the machine's load.
	if ran, _ := any(result).(sdk.Result); err == nil && !ran.TimedOut && ran.Exceeded == "" {
		s.memory.results.Store(s.history, result)
	}
	return result, err
}

func (s *lazySandbox) start(ctx context.Context) error {
	if s.box != nil {
		return nil
	}
	box, err := s.open(ctx)
	if err != nil {
		return err
	}
	s.box = box
	for _, catchUp := range s.skipped {
		if err := catchUp(ctx, box); err != nil {
			return err
		}
	}
	return nil
}

func (s *lazySandbox) Exec(ctx context.Context, command sdk.Command) (sdk.Result, error) {
	return recall(ctx, s, []any{"exec", []byte(command.Script), command}, func(ctx context.Context, box sdk.Sandbox) (sdk.Result, error) {
		return box.Exec(ctx, command)
	})
}

func (s *lazySandbox) ReadFile(ctx context.Context, path string, limit int) ([]byte, error) {
	return recall(ctx, s, []any{"read", path, limit}, func(ctx context.Context, box sdk.Sandbox) ([]byte, error) {
		return box.ReadFile(ctx, path, limit)
	})
}

func (s *lazySandbox) WriteFile(ctx context.Context, path string, data []byte) error {
	_, err := recall(ctx, s, []any{"write", path, data}, func(ctx context.Context, box sdk.Sandbox) (struct{}, error) {
		return struct{}{}, box.WriteFile(ctx, path, data)
	})
	return err
}

func (s *lazySandbox) List(ctx context.Context, path string, depth, limit int) ([]sdk.Entry, error) {
	return recall(ctx, s, []any{"list", path, depth, limit}, func(ctx context.Context, box sdk.Sandbox) ([]sdk.Entry, error) {
		return box.List(ctx, path, depth, limit)
	})
}

func (s *lazySandbox) Collect(ctx context.Context) (sdk.Effects, error) {
	return recall(ctx, s, []any{"collect"}, func(ctx context.Context, box sdk.Sandbox) (sdk.Effects, error) {
		return box.Collect(ctx)
	})
}

func (s *lazySandbox) Apply(ctx context.Context, changes []sdk.Change) error {
	_, err := recall(ctx, s, []any{"apply", changes}, func(ctx context.Context, box sdk.Sandbox) (struct{}, error) {
		return struct{}{}, box.Apply(ctx, changes)
	})
	return err
}

func (s *lazySandbox) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.box == nil {
		return nil
	}
	return s.box.Close()
}
