// Package table reads rows as spreadsheets copy and save them, and writes cells that spreadsheets leave alone.
// It goes by headers, and refuses what reads two ways or was damaged on the way.
package table

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"seckill/internal/platform/fault"
	"seckill/internal/platform/text"
)

// The limits of a table. Its header and its empty rows are not counted as rows.
const (
	MaxRows  = 5000
	MaxBytes = 4 << 20

	maxColumns = 100
	// headerWithin is how many rows, empty ones aside, are searched for the header.
	headerWithin = 20
	// minHeaders is how many known names make a row the header. A title may be one by chance.
	minHeaders = 2
)

// The refusals of a table for its size.
var (
	ErrTooManyRows = fault.Invalid("table", "TOO_MANY_ROWS", "may have at most {max} rows", MaxRows)
	ErrTooLarge    = fault.Invalid("table", "TABLE_TOO_LARGE", "may have at most {max} bytes", MaxBytes)
)

// Column is known by any of its names, whatever their case, width, spacing and punctuation.
type Column struct {
	Name, Chinese string
	// Aliases are separated by commas.
	Aliases string
}

// Layout is a kind of table.
type Layout struct {
	Columns []Column
	// Needed are groups of columns, of each of which a header must have one.
	Needed [][]string
	// Headless are the columns of a table without a header, if there may be such a table.
	Headless []string
}

// Table is what was read.
type Table struct {
	Rows []*Row
	// Ignored are the headers that name no column. A column with cells and no header is given by its letter.
	Ignored  []string
	Headless bool

	headers []string
	index   map[string]int
}

// Has reports whether the table has a column.
func (t *Table) Has(column string) bool {
	_, has := t.index[column]
	return has
}

// Header returns a column's header as it was written, or else its name.
func (t *Table) Header(column string) string {
	if t.Has(column) {
		return t.headers[t.index[column]]
	}
	return column
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Read refuses a table as a whole, or returns its rows. What is wrong with a cell shows when the cell is read.
func Read(pasted string, layout Layout) (*Table, error) {
	if len(pasted) > MaxBytes {
		return nil, ErrTooLarge
	}
	// NUL is what is left of UTF-16 that was read as UTF-8.
	if strings.ContainsRune(pasted, utf8.RuneError) || strings.Contains(pasted, "\x00") {
		return nil, fault.Invalid("table", "DAMAGED_TEXT", "has characters that were damaged on the way; copy the cells, or save the file as UTF-8")
	}
	t, rest, err := layout.open(lineEnds.Replace(strings.TrimLeft(pasted, "\uFEFF")))
	if err == nil {
		err = t.readRows(rest)
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

// open finds the separator and the row that give the most known headers, and returns the records after them.
func (l Layout) open(pasted string) (*Table, *records, error) {
	known := map[string]string{}
	for _, c := range l.Columns {
		for name := range strings.SplitSeq(c.Name+","+c.Chinese+","+c.Aliases, ",") {
			known[fold(name)] = c.Name
		}
	}
	delete(known, "")
	var header []string
	var rest records
	most := minHeaders - 1
	for _, separator := range separators {
		scan := newRecords(pasted, separator)
		for range headerWithin {
			cells, err := scan.next()
			if errors.Is(err, errTooWide) {
				return nil, nil, err
			}
			if cells == nil {
				break
			}
			if count := len(slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return known[fold(cell)] == "" })); count > most {
				most, header, rest = count, cells, *scan
			}
		}
	}
	t := &Table{index: map[string]int{}, Headless: header == nil}
	if t.Headless {
		if l.Headless == nil {
			return nil, nil, l.errNoHeader()
		}
		t.headers = l.Headless
		for i, name := range l.Headless {
			t.index[name] = i
		}
		return t, newRecords(pasted, anySeparator), nil
	}
	for i, cell := range header {
		t.headers = append(t.headers, strings.TrimSpace(cell))
		switch name := known[fold(cell)]; {
		case t.Has(name):
			return nil, nil, fault.Invalid("table", "DUPLICATE_COLUMN", "has the column {column} twice; remove one", name)
		case name != "":
			t.index[name] = i
		case !text.IsEmpty(cell):
			t.Ignored = append(t.Ignored, t.headers[i])
		}
	}
	for _, oneOf := range l.Needed {
		if !slices.ContainsFunc(oneOf, t.Has) {
			return nil, nil, fault.Invalid("table", "MISSING_COLUMN", "needs the column {column}", oneOf[0])
		}
	}
	return t, &rest, nil
}

func (l Layout) errNoHeader() error {
	var names []string
	for _, oneOf := range l.Needed {
		names = append(names, oneOf[0])
	}
	return fault.Invalid("table", "NO_HEADER", "needs a header, with columns such as {columns}", strings.Join(names, " and "))
}

func (t *Table) readRows(from *records) error {
	unnamed := map[int]bool{}
	for {
		cells, err := from.next()
		switch {
		case err != nil:
			return err
		case cells == nil && len(t.Rows) == 0:
			return fault.Invalid("table", "NO_ROWS", "has no rows")
		case cells == nil:
			return nil
		case len(t.Rows) == MaxRows:
			return ErrTooManyRows
		}
		row := &Row{Number: from.row, table: t, cells: cells}
		for i, cell := range cells {
			switch {
			case text.IsEmpty(cell):
			case i >= len(t.headers) && t.Headless:
				return fault.Invalid("table", "NO_HEADER", "has more than {max} columns, so paste its header too", len(t.headers))
			case i >= len(t.headers):
				row.Refuse(fault.Because(fault.InvalidInput, "EXTRA_CELLS", "The row has more cells than the header. Quote a cell that contains the separator."))
			case text.IsEmpty(t.headers[i]) && !unnamed[i]:
				unnamed[i], t.Ignored = true, append(t.Ignored, letterOf(i))
			}
		}
		t.Rows = append(t.Rows, row)
	}
}

// letterOf names a column as a spreadsheet does.
func letterOf(index int) string {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if index < len(letters) {
		return letters[index : index+1]
	}
	return letterOf(index/len(letters)-1) + letterOf(index%len(letters))
}

// fold leaves the letters and digits of a header or a choice. A remark in brackets stays, as it may name a unit or a zone.
func fold(name string) string {
	const longest = 100
	if len(name) > longest {
		return ""
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text.Fold(name))
}
