package table

import (
	"encoding/csv"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// formulaAfterSemicolon would start a cell where Excel splits at semicolons, as it does in much of Europe.
var formulaAfterSemicolon = regexp.MustCompile(`;([\s"]*[=+\-@＝＋－＠])`)

// readsAsValue matches what starts with a letter and may still be taken for a date, an
// amount or a truth value, in some region: a word or two and then only figures, as in "May 1".
var readsAsValue = regexp.MustCompile(`(?i)^(\pL+[.,]? )?\pL+\.?[ ./-]*\d[\d ,./:年月日-]*([AP]M)?$|^(true|false)$`)

// TextCell keeps what someone typed from becoming a formula, a number or a second cell.
func TextCell(value *string) string {
	cell := CodeCell(value)
	bare := strings.TrimPrefix(cell, "\t")
	if first, _ := utf8.DecodeRuneInString(bare); unicode.IsLetter(first) && !strings.Contains(bare, ";") && !readsAsValue.MatchString(bare) {
		return bare
	}
	return cell
}

// CodeCell is TextCell for digits that must stay as they are. A leading tab makes a
// spreadsheet take the cell as text, gets it quoted, does not show, and is trimmed by most importers.
func CodeCell(value *string) string {
	if value == nil {
		return ""
	}
	return "\t" + formulaAfterSemicolon.ReplaceAllString(strings.Join(strings.Fields(*value), " "), ";'$1")
}

// ParagraphsCell is TextCell for text whose line breaks must stay.
func ParagraphsCell(value *string) string {
	if value == nil || !strings.Contains(*value, "\n") {
		return TextCell(value)
	}
	return "\t" + formulaAfterSemicolon.ReplaceAllString(*value, ";'$1")
}

// Same reports whether text that was read is a stored value, as it is or as it comes back from its cell.
func Same(stored *string, read string) bool {
	return stored != nil && (*stored == read || unmark(ParagraphsCell(stored)) == read)
}

// Write joins rows as a spreadsheet expects them of the clipboard.
func Write(rows [][]string) (string, error) {
	var written strings.Builder
	writer := csv.NewWriter(&written)
	writer.Comma = '\t'
	err := writer.WriteAll(rows)
	return written.String(), err
}
