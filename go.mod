module github.com/inquest-eval/inquest

go 1.26.0
