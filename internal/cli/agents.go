package cli

import (
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/pflag"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/model"
	"github.com/inquest-eval/inquest/internal/model/compatible"
	"github.com/inquest-eval/inquest/internal/model/script"
	"github.com/inquest-eval/inquest/internal/runner"
	"github.com/inquest-eval/inquest/scenario"
)

const externalAgent = "external"

func builtInAgents(s scenario.Scenario) []scenario.Agent {
	return append(slices.Clone(s.Agents), script.Nop())
}

// agentFlags choose who plays.
type agentFlags struct {
	set              *pflag.FlagSet
	agent            string
	models           []string
	baseURL          string
	keyVariable      string
	temperature      float64
	maxOutputTokens  int64
	outputLimitField string
}

var modelOnlyFlags = []string{"base-url", "api-key-env", "temperature", "max-output-tokens", "output-limit-field", "max-tokens", "soft-tokens"}

func (f *agentFlags) register(set *pflag.FlagSet) {
	f.set = set
	set.StringVar(&f.agent, "agent", "", "play with the agent of this `NAME`: oracle, nop, external, or another from inquest list")
	set.StringArrayVar(&f.models, "model", nil, "play with a model, given as `compatible/MODEL`; repeat it to play several on the same seeds")
	set.StringVar(&f.baseURL, "base-url", "", "the model server's `URL`, which usually ends in /v1")
	set.StringVar(&f.keyVariable, "api-key-env", "", "send the key that is in the environment `VARIABLE`")
	set.Float64Var(&f.temperature, "temperature", 0, "sampling temperature `T` (default: the server's)")
	set.Int64Var(&f.maxOutputTokens, "max-output-tokens", 0, "limit each reply to `N` tokens (default: the server's)")
	set.StringVar(&f.outputLimitField, "output-limit-field", compatible.MaxTokens, "send that limit as `FIELD`: max_tokens or max_completion_tokens")
}

// resolve returns the agents that take turns on each seed. The external one has no Open yet.
func (f *agentFlags) resolve(played scenario.Scenario) ([]runner.Agent, error) {
	if (f.agent == "") == (len(f.models) == 0) {
		return nil, wrongCall("say who plays with one of --agent NAME (see inquest list) and --model compatible/MODEL --base-url URL")
	}
	if f.agent != "" {
		agent, err := f.builtIn(played)
		return []runner.Agent{agent}, err
	}
	var agents []runner.Agent
	for _, name := range f.models {
		agent, err := f.model(name)
		if err != nil {
			return nil, err
		}
		agents = append(agents, agent)
	}
	return agents, nil
}

func (f *agentFlags) builtIn(played scenario.Scenario) (runner.Agent, error) {
	if i := slices.IndexFunc(modelOnlyFlags, f.set.Changed); i >= 0 {
		return runner.Agent{}, wrongCall("--%s applies only with --model", modelOnlyFlags[i])
	}
	if f.agent == externalAgent {
		return runner.Agent{Name: externalAgent}, nil
	}
	var names []string
	for _, agent := range builtInAgents(played) {
		if agent.Name == f.agent {
			return runner.Agent{Name: agent.Name, Open: func() model.Model { return script.New(agent) }}, nil
		}
		names = append(names, agent.Name)
	}
	return runner.Agent{}, wrongCall("%s has no agent named %q; choose from: %s, %s", played.Name, f.agent, strings.Join(names, ", "), externalAgent)
}

func (f *agentFlags) model(name string) (runner.Agent, error) {
	protocol, modelName, _ := strings.Cut(name, "/")
	switch {
	case protocol != "compatible" || modelName == "":
		return runner.Agent{}, wrongCall("--model %q is not of the form compatible/MODEL; compatible (Chat Completions) is the one protocol there is", name)
	case f.baseURL == "":
		return runner.Agent{}, wrongCall("a compatible model needs --base-url, such as http://localhost:8000/v1")
	}
	base, usualVariable, err := compatible.ParseBaseURL(f.baseURL)
	if err != nil {
		return runner.Agent{}, wrongCall("--base-url: %v", err)
	}
	config := compatible.Config{Model: modelName}
	if config.Inference, err = f.inference(base); err != nil {
		return runner.Agent{}, err
	}
	if config.APIKey, err = f.key(usualVariable); err != nil {
		return runner.Agent{}, err
	}
	return runner.Agent{
		Name: name, Inference: &config.Inference, Secrets: event.Secrets{config.APIKey},
		Open: func() model.Model { return compatible.New(config) },
	}, nil
}

func (f *agentFlags) inference(baseURL string) (event.Inference, error) {
	inference := event.Inference{BaseURL: baseURL}
	if f.outputLimitField != compatible.MaxTokens && f.outputLimitField != compatible.MaxCompletionTokens {
		return inference, wrongCall("--output-limit-field must be %s or %s", compatible.MaxTokens, compatible.MaxCompletionTokens)
	}
	if f.set.Changed("temperature") {
		if inRange := f.temperature >= 0 && f.temperature <= 2; !inRange {
			return inference, wrongCall("--temperature must be from 0 to 2")
		}
		inference.Temperature = &f.temperature
	}
	if f.set.Changed("max-output-tokens") {
		if f.maxOutputTokens < 1 {
			return inference, wrongCall("--max-output-tokens must be at least 1")
		}
		inference.MaxOutputTokens, inference.OutputLimitField = &f.maxOutputTokens, f.outputLimitField
	}
	return inference, nil
}

// key reads the variable that the user named, or else the host's own. Its errors repeat no
// name that the user gave, in case that was the key itself.
func (f *agentFlags) key(usualVariable string) (string, error) {
	variable, called := usualVariable, "$"+usualVariable
	if f.set.Changed("api-key-env") {
		variable, called = f.keyVariable, "the variable that --api-key-env names"
	} else if variable == "" {
		return "", nil
	}
	key := strings.TrimSpace(os.Getenv(variable))
	switch {
	case key == "":
		return "", wrongCall("%s is empty or not exported; put the key for this server in it", called)
	case strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }):
		return "", wrongCall("%s holds white space or other characters that no key has", called)
	}
	return key, nil
}
