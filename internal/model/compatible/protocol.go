package compatible

import (
	"fmt"

	"github.com/inquest-eval/inquest/internal/event"
	"github.com/inquest-eval/inquest/internal/model"
)

// tuning sends the output limit under the given name.
func tuning(outputLimitField string) model.Tuning {
	return model.Tuning{Protocol: "compatible", MaxTemperature: 2, TakesExtra: true, Parameters: []model.Parameter{
		{Name: model.Temperature, Wire: "temperature"},
		{Name: model.TopP, Wire: "top_p"},
		{Name: model.MaxOutputTokens, Wire: outputLimitField},
		{Name: model.OutputLimitField, Choices: []string{MaxTokens, MaxCompletionTokens}},
		{Name: model.ReasoningEffort, Wire: "reasoning_effort", Choices: []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}},
		{Name: model.ServiceTier, Wire: "service_tier", Choices: []string{"auto", "default", "flex", "scale", "priority", "fast"}},
	}}
}

// Protocol describes the adapter.
func Protocol() model.Protocol {
	usual := tuning(MaxTokens)
	return model.Protocol{
		Name: usual.Protocol, Title: "OpenAI-compatible Chat Completions",
		Parameters: usual.Parameters, MaxTemperature: usual.MaxTemperature, TakesExtra: usual.TakesExtra, Check: check, Open: New,
	}
}

func check(in event.Inference) error {
	if field := in.OutputLimitField; field != "" && field != MaxTokens && field != MaxCompletionTokens {
		return fmt.Errorf("%s must be %s or %s", model.OutputLimitField, MaxTokens, MaxCompletionTokens)
	}
	return tuning(MaxTokens).Check(in)
}
