package table

import (
	"bufio"
	"encoding/csv"
	"errors"
	"slices"
	"strings"
	"unicode"

	"seckill/internal/platform/fault"
	"seckill/internal/platform/text"
)

// separators are in the order in which they are tried.
const separators = "\t,;，；|"

// anySeparator lets each line have its own, or a space after its first cell, as in a list that was typed.
const anySeparator = 0

var errTooWide = fault.Invalid("table", "TOO_MANY_COLUMNS", "may have at most {max} columns", maxColumns)

// records are the rows of a text whose lines end in \n.
type records struct {
	rest      string
	separator rune
	// row is the number of the last one that was read. A cell with line breaks is in one row.
	row    int
	buffer *bufio.Reader
}

func newRecords(pasted string, separator rune) *records {
	return &records{rest: pasted, separator: separator, buffer: bufio.NewReader(nil)}
}

// next returns the next row that is not empty, and nil after the last.
func (r *records) next() ([]string, error) {
	for r.rest != "" {
		r.row++
		cells, err := r.read()
		for len(cells) > maxColumns && text.IsEmpty(cells[len(cells)-1]) {
			cells = cells[:len(cells)-1]
		}
		switch {
		case err != nil:
			return nil, err
		case len(cells) > maxColumns:
			return nil, errTooWide
		case slices.ContainsFunc(cells, func(cell string) bool { return !text.IsEmpty(cell) }):
			return cells, nil
		}
	}
	return nil, nil
}

func (r *records) read() ([]string, error) {
	line, after, _ := strings.Cut(r.rest, "\n")
	if strings.Trim(line, separators+" ") == "" {
		r.rest = after
		return nil, nil
	}
	separator := r.separator
	if separator == anySeparator {
		if separator = commonestSeparator(line); separator == anySeparator {
			r.rest, line = after, strings.TrimSpace(line)
			if space := strings.IndexFunc(line, unicode.IsSpace); space >= 0 {
				return []string{line[:space], strings.TrimSpace(line[space:])}, nil
			}
			return []string{line}, nil
		}
	}
	cells, length, err := r.parse(separator, false)
	switch {
	case errors.Is(err, csv.ErrBareQuote):
		// As in 27" monitor. A lazy reader takes that, but lets a quote that is never closed swallow other cells.
		if cells, length, err = r.parse(separator, true); len(cells) <= maxColumns && hasSwallowed(cells, r.rest[:length], separator) {
			err = csv.ErrQuote
		}
	case err != nil && separator == '\t' && length <= len(line)+1 && strings.Count(line, `"`)%2 == 0:
		// The clipboard has a cell such as "Best" kettle without quotes of its own.
		cells, err = strings.Split(line, "\t"), nil
	}
	if err != nil {
		return nil, fault.Invalid("table", "BAD_QUOTES", "has a cell in row {row} that starts with a quote and does not end with one", r.row)
	}
	r.rest = r.rest[length:]
	return cells, nil
}

func commonestSeparator(line string) (found rune) {
	most := 0
	for _, separator := range separators {
		if count := strings.Count(strings.TrimSpace(line), string(separator)); count > most {
			found, most = separator, count
		}
	}
	return found
}

// parse reads one row, and says how many bytes it took.
func (r *records) parse(separator rune, lazy bool) (cells []string, length int, err error) {
	r.buffer.Reset(strings.NewReader(r.rest))
	reader := csv.NewReader(r.buffer)
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, lazy, separator != '\t'
	cells, err = reader.Read()
	return cells, int(reader.InputOffset()), err
}

func hasSwallowed(cells []string, source string, separator rune) bool {
	return slices.ContainsFunc(cells, func(cell string) bool {
		return strings.ContainsAny(cell, "\n"+string(separator)) && !strings.Contains(source, `"`+strings.ReplaceAll(cell, `"`, `""`)+`"`)
	})
}
