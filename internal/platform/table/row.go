package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"seckill/internal/platform/fault"
	"seckill/internal/platform/text"
)

// Row gives its cells by their columns' names. A cell that is missing, empty or refused reads as nil or as "".
type Row struct {
	// Number counts from the first row of the text, as a spreadsheet would.
	Number int
	// Problems have a column's name as their field, or none. A column has one at most.
	Problems []*fault.Error

	table *Table
	cells []string
}

// Refuse notes a refusal, and ignores nil.
func (r *Row) Refuse(err error) {
	if refusal := fault.As(err); refusal != nil {
		for _, one := range refusal.List() {
			if !slices.ContainsFunc(r.Problems, func(other *fault.Error) bool { return other.Field == one.Field }) {
				r.Problems = append(r.Problems, one)
			}
		}
	}
}

// refuseCell takes a template that goes on after "is {value}, ".
func (r *Row) refuseCell(column, reason, template string, facts ...any) {
	r.Refuse(fault.Invalid(column, reason, "is {value}, "+template, append([]any{fmt.Sprintf("%.60s", unmark(r.raw(column)))}, facts...)...))
}

func (r *Row) raw(column string) string {
	if i, has := r.table.index[column]; has && i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

var (
	spreadsheetError = regexp.MustCompile(`^(#(N/A|NV|(NULL|DIV/0|VALUE|WERT|REF|BEZUG|NUM|ZAHL|SPILL|CALC|ERROR)!|NAME\?)|#{3,}|(Err|错误):\d{3})$`)
	roundedNumber    = regexp.MustCompile(`(?i)^\d([.,]\d+)?E\+\d+$`)
	markedFormula    = regexp.MustCompile(`(^|;)'([\s"]*[=+\-@＝＋－＠])`)
)

// unmark takes away what keeps a spreadsheet from reading text as a formula or a number.
func unmark(cell string) string {
	if cell = strings.TrimSpace(cell); strings.Contains(cell, "'") {
		return markedFormula.ReplaceAllString(cell, "$1$2")
	}
	return cell
}

// Text returns a cell as it was typed.
func (r *Row) Text(column string) string {
	raw := r.raw(column)
	switch cell := unmark(raw); {
	case text.IsEmpty(cell):
	case raw[0] == '\t':
		// It was written as text, so no spreadsheet has worked it out.
		return cell
	case spreadsheetError.MatchString(cell):
		r.refuseCell(column, "SPREADSHEET_ERROR", "which a spreadsheet shows in place of a value")
	case roundedNumber.MatchString(cell):
		r.refuseCell(column, "ROUNDED_NUMBER", "a number that has lost its last digits; format the column as text, and enter it again")
	default:
		return cell
	}
	return ""
}

// Code is Text for what may look like a number, and so may have been kept as text with '0012 or ="0012".
func (r *Row) Code(column string) string {
	cell := r.Text(column)
	if inner, isFormula := strings.CutPrefix(cell, `="`); isFormula {
		return strings.TrimSuffix(inner, `"`)
	}
	if strings.HasPrefix(r.raw(column), "\t") {
		return cell
	}
	return strings.TrimPrefix(cell, "'")
}

// Says reports whether a cell is one of some words, which are separated by commas.
func (r *Row) Says(column, words string) bool {
	cell := fold(r.raw(column))
	return cell != "" && slices.ContainsFunc(strings.Split(words, ","), func(word string) bool { return fold(word) == cell })
}

// Choice is a value with the words for it, which are separated by commas. The first is the one to write.
type Choice[Value any] struct {
	Value Value
	Words string
}

// Choose reads a cell that must be one of some choices.
func Choose[Value any](r *Row, column string, choices []Choice[Value]) *Value {
	if r.Text(column) == "" {
		return nil
	}
	var names []string
	for _, choice := range choices {
		if r.Says(column, choice.Words) {
			return &choice.Value
		}
		name, _, _ := strings.Cut(choice.Words, ",")
		names = append(names, name)
	}
	r.refuseCell(column, "BAD_CHOICE", "but must be one of {choices}", strings.Join(names, ", "))
	return nil
}

// Bool reads yes or no.
func (r *Row) Bool(column string) *bool {
	return Choose(r, column, []Choice[bool]{{true, "yes,true,y,1,是,wahr,vrai"}, {false, "no,false,n,0,否,falsch,faux"}})
}

// ID reads an id that this server issued.
func (r *Row) ID(column string) *uuid.UUID {
	cell := r.Code(column)
	if cell == "" {
		return nil
	}
	id, err := uuid.Parse(text.Narrow(cell))
	if err != nil {
		r.refuseCell(column, "BAD_ID", "but must be an id that this server issued")
		return nil
	}
	return &id
}
