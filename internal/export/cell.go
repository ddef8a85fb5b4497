package export

import (
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"
)

// formulaAfterSemicolon would start a cell where Excel splits at semicolons, as it does in much of Europe.
var formulaAfterSemicolon = regexp.MustCompile(`;([\s"]*[=+\-@＝＋－＠])`)

// readsAsValue matches what starts with a letter and may still be taken for a date, an
// amount or a truth value, in some region: a word or two and then only figures, as in "May 1".
var readsAsValue = regexp.MustCompile(`(?i)^(\pL+[.,]? )?\pL+\.?[ ./-]*\d[\d ,./:年月日-]*([AP]M)?$|^(true|false)$`)

// textCell keeps what someone typed from becoming a formula, a number or a second cell.
func textCell(value *string) string {
	cell := codeCell(value)
	bare := strings.TrimPrefix(cell, "\t")
	if first, _ := utf8.DecodeRuneInString(bare); unicode.IsLetter(first) && !strings.Contains(bare, ";") && !readsAsValue.MatchString(bare) {
		return bare
	}
	return cell
}

// codeCell is textCell for digits that must stay as they are. A leading tab makes a
// spreadsheet take the cell as text, gets it quoted, does not show, and is trimmed by most importers.
func codeCell(value *string) string {
	if value == nil {
		return ""
	}
	return "\t" + formulaAfterSemicolon.ReplaceAllString(strings.Join(strings.Fields(*value), " "), ";'$1")
}

func timeCell(t *time.Time, zone *time.Location) string {
	if t == nil {
		return ""
	}
	return t.In(zone).Format(time.RFC3339)
}

// numberCell writes an order's number, which may look like 00123456 or 1234E567.
func numberCell(order uuid.UUID) string { return fmt.Sprintf("\t%X", order[12:]) }
