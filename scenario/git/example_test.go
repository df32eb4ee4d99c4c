package git_test

import (
	"fmt"
	"time"

	"github.com/inquest-eval/inquest/scenario/git"
)

func Example() {
	mei := git.Signature{Name: "Mei Novak", Email: "mei@firm.example", When: time.Date(2024, 5, 6, 9, 30, 0, 0, time.UTC)}
	repo := git.New()
	first := repo.Commit(git.Change{
		Author: mei, Committer: mei, Message: "Add the limits",
		Edits: []git.Edit{{Path: "config/limits.toml", Data: []byte("retries = 3\n")}},
	})
	repo.Branch("main", first)

	for _, file := range repo.Checkout("service", "main", mei)[:4] {
		fmt.Println(file.Path)
	}
	// Output:
	// service/config/limits.toml
	// service/.git/HEAD
	// service/.git/config
	// service/.git/index
}
