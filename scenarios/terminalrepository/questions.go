package terminalrepository

import (
	"math/big"
	"strings"

	"github.com/inquest-eval/inquest/scenario"
)

const toolAnswer = "submit_answer"

// A question is a reasoning gate: one exact value that only one defect's evidence gives.
type question struct {
	scenario.Option
	cause string
}

var questions = []question{
	{scenario.Option{Name: "merge", Meaning: "the id of the merge commit that lost an approved change"}, causeMerge},
	{scenario.Option{Name: "withdrawal", Meaning: "the id of the withdrawal that stands and that the service never acted on"}, causeWithdrawn},
	{scenario.Option{Name: "row", Meaning: "the row_id of the authoritative registry row that a cell does not follow"}, causeStaleInput},
	{scenario.Option{Name: "erratum", Meaning: "the number of the erratum in force that a cell does not follow"}, causeSuperseded},
	{scenario.Option{Name: "stage_value", Meaning: "the value that the wrongly ported native stage returns"}, causePort},
	{scenario.Option{Name: "modulus", Meaning: "the modulus that a cell's multiplication has lost"}, causeDependency},
	{scenario.Option{Name: "slow_constant", Meaning: "the right value of the one wrong slow-path constant"}, causeSlowPath},
}

// An answer accepts the usual spellings of one value, and nothing that lists several.
type answer func(given string) bool

func wordAnswer(word string) answer {
	return func(given string) bool { return strings.EqualFold(given, word) }
}

func commitAnswer(id string) answer {
	const abbreviated = 7
	return func(given string) bool {
		return len(given) >= abbreviated && strings.HasPrefix(id, strings.ToLower(given))
	}
}

func numberAnswer(value uint64) answer {
	return func(given string) bool {
		digits := strings.NewReplacer("_", "", ",", "").Replace(strings.TrimSuffix(strings.ToLower(given), "n"))
		is := func(n *big.Int, ok bool) bool { return ok && n.IsUint64() && n.Uint64() == value }
		return is(new(big.Int).SetString(digits, 10)) || is(new(big.Int).SetString(strings.TrimPrefix(digits, "0x"), 16))
	}
}

type submission struct {
	Question string `json:"question"`
	Answer   string `json:"answer"`
	ref      int
}

func (w *world) answerTool() scenario.Tool {
	options := make([]scenario.Option, len(questions))
	for i, q := range questions {
		options[i] = q.Option
	}
	return scenario.Tool{
		Name:        toolAnswer,
		Description: "Answer one of the seven questions. The latest answer counts, and you are not told whether it is right.",
		Params: []scenario.Param{
			scenario.Choice("question", "The question.", options),
			{Name: "answer", Type: scenario.String, Min: 1, Max: 64, Description: "The value alone. A number may be decimal or hexadecimal."},
		},
		Run: scenario.Handler(func(call *scenario.Call, given submission) (string, error) {
			given.Answer, given.ref = strings.Trim(given.Answer, " \t\r\n`'\""), call.Ref
			if strings.ContainsAny(given.Answer, " \t\n") {
				return "", scenario.Refuse("give the value alone, with no other words")
			}
			w.answers[given.Question] = given
			return "Answer recorded.", nil
		}),
	}
}
