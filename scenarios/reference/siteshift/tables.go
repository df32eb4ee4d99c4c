package siteshift

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/inquest-eval/inquest/scenarios/reference/internal/shift"
)

const evalRows = 2 * shift.EvalRows

func formatSites(sites []shift.Site, labelled bool) []byte {
	table := []byte("site,f1,f2,f3,f4")
	if labelled {
		table = append(table, ",label"...)
	}
	for _, site := range sites {
		for row, r := range site.Readings {
			table = fmt.Appendf(table, "\n%s,%.3f,%.3f,%.3f,%.3f", site.Name, r[0], r[1], r[2], r[3])
			if labelled {
				table = append(table, map[bool]string{false: ",0", true: ",1"}[site.Faulty[row]]...)
			}
		}
	}
	return append(table, '\n')
}

func formatScores(scores []float64) []byte {
	table := []byte("score\n")
	for _, score := range scores {
		table = fmt.Appendf(table, "%.6f\n", score)
	}
	return table
}

// parseScores reads the score column of a CSV file, in whatever form a tool saved it.
func parseScores(data []byte) ([]float64, error) {
	reader := csv.NewReader(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop)))
	reader.FieldsPerRecord, reader.TrimLeadingSpace = -1, true
	header, err := nextRecord(reader)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	column := slices.IndexFunc(header, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), "score") })
	if column < 0 {
		return nil, fmt.Errorf(`the first line is %.40q, want the header "score"`, strings.Join(header, ","))
	}
	var scores []float64
	for {
		record, err := nextRecord(reader)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		if len(record) != len(header) {
			return nil, fmt.Errorf("line %d has %d fields and the header has %d; write numbers like 1234.5", line, len(record), len(header))
		}
		score, err := strconv.ParseFloat(strings.TrimSpace(record[column]), 64)
		if err != nil || math.IsNaN(score) || math.IsInf(score, 0) {
			return nil, fmt.Errorf("line %d holds %.40q, want a finite number like 1234.5", line, record[column])
		}
		scores = append(scores, score)
	}
	if len(scores) != evalRows {
		return nil, fmt.Errorf("it has %d scores, want %d: one for each row of data/eval.csv", len(scores), evalRows)
	}
	return scores, nil
}

// nextRecord skips rows that hold only white space.
func nextRecord(reader *csv.Reader) ([]string, error) {
	for {
		record, err := reader.Read()
		if err != nil || strings.TrimSpace(strings.Join(record, "")) != "" {
			return record, err
		}
	}
}
