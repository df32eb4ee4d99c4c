package model

import "github.com/inquest-eval/inquest/internal/event"

// A Team is the agents that an outside harness has declared, besides [event.MainAgent].
type Team struct {
	Agents      map[string]event.AgentSpawned
	Delegations int
}

// Has reports whether an agent may take a turn.
func (t Team) Has(agent string) bool {
	_, declared := t.Agents[agent]
	return declared || agent == event.MainAgent
}

func (t *Team) add(spawned event.AgentSpawned) {
	if t.Agents == nil {
		t.Agents = map[string]event.AgentSpawned{}
	}
	t.Agents[spawned.Agent] = spawned
}
