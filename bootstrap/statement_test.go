package bootstrap

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"loupe/actors/message"
)

func TestStatementComesAsItIsFromAFileOrFromStandardInput(t *testing.T) {
	const sql = "SELECT * FROM report.sql"
	file := filepath.Join(t.TempDir(), "my query")
	if err := os.WriteFile(file, []byte("\ufeff"+sql), 0o600); err != nil {
		t.Fatal(err)
	}
	utf16 := "\xff\xfe" + strings.Join(strings.Split(sql, ""), "\x00") + "\x00"
	for _, argument := range []string{sql, file, "-"} {
		if got, err := readStatement(t.Context(), argument, strings.NewReader(utf16)); got != sql || err != nil {
			t.Errorf("%s gave %q, %v", argument, got, err)
		}
	}
	for argument, said := range map[string]string{"absent.sql": "read the SQL: open absent.sql", "SELECT 'Malm\xf6'": "not UTF-8", "-": "is empty"} {
		if _, err := readStatement(t.Context(), argument, strings.NewReader(" \r\n")); err == nil || !strings.Contains(err.Error(), said) {
			t.Errorf("%q gave %v, want %q", argument, err, said)
		}
	}
}

func TestCaretAllowsForTabsWideLettersAndTheEnd(t *testing.T) {
	for column, want := range map[int]string{7: "       ^", 99: "         ^"} {
		got := pointAt("SELECT\r\n\t'日本' ?!\r\n", &message.SQLError{From: message.Position{Line: 2, Column: column}, Text: "no"})
		if !strings.HasSuffix(got.Error(), ": no\n   '日本' ?!\n   "+want) {
			t.Errorf("column %d:\n%v", column, got)
		}
	}
}
