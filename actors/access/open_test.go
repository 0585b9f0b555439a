package access

import (
	"fmt"
	"path/filepath"
	"testing"

	"loupe/actors/message"
	"loupe/journal"
)

func TestAccountsOpenThoughTheJournalHasNoRoomForThem(t *testing.T) {
	j, err := journal.Open(filepath.Join(t.TempDir(), "journal.db"), journal.Options{MaxBytes: 1 << 20})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = j.Close() }() // it cannot commit what it holds
	users := make([]message.User, 1000)
	for i := range users {
		users[i] = message.User{Name: fmt.Sprintf("%02000d", i), Password: "p", Roles: []message.Role{message.Read}}
	}
	if accounts, _, err := OpenAccounts(j, users); err != nil {
		t.Fatal(err)
	} else if got := len(accounts.roster.Load().accounts); got != len(users) || j.Head() != 0 {
		t.Errorf("got %d accounts and %d events", got, j.Head())
	}
}
