package table_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"seckill/internal/platform/fault"
	"seckill/internal/platform/money"
	"seckill/internal/platform/table"
)

var layout = table.Layout{
	Needed: [][]string{{"sku"}}, Headless: []string{"sku", "name"},
	Columns: []table.Column{{Name: "sku", Chinese: "货号"}, {Name: "name", Chinese: "名称", Aliases: "goods name"}, {Name: "price"}, {Name: "start"}},
}

// summary has the number, SKU, name and problems of each row, or the reason of a refusal.
func summary(pasted string) string {
	read, err := table.Read(pasted, layout)
	if err != nil {
		return fault.As(err).Reason
	}
	var rows []string
	for _, r := range read.Rows {
		rows = append(rows, fmt.Sprintf("%d %s/%s", r.Number, r.Code("sku"), r.Text("name"))+reasons(r))
	}
	return strings.Join(append(rows, read.Ignored...), " + ")
}

func reasons(r *table.Row) (all string) {
	for _, problem := range r.Problems {
		all += problem.Reason
	}
	return all
}

func TestRowsAreReadAsSpreadsheetsGiveThem(t *testing.T) {
	for pasted, want := range map[string]string{
		"sku\tname\nA\tKettle, red; 2 l\n":                   "2 A/Kettle, red; 2 l",
		"\uFEFF\"SKU\",\"Goods name\"\r\nA,\"x, \"\"y\"\"\"": `2 A/x, "y"`,
		"name;sku\rKettle, red;A\r":                          "2 A/Kettle, red",
		"货号，名称\nA，水壶":                                        "2 A/水壶",
		"sku | name\nA | B":                                  "2 A/B",
		"Monday, name\n\n\t\nＳＫＵ *\tName\n\t\nA\tB\n\n":      "6 A/B",
		"sep=;\nsku;name\nA;B":                               "3 A/B",
		"sku\tname\nA\t\"two\nlines\"\nB\tC":                 "2 A/two\nlines + 3 B/C",
		"sku\tname\nA\t27\" screen\nB\t\"Best\" pot\nC\tD":   `2 A/27" screen + 3 B/"Best" pot + 4 C/D`,
		"sku,name\n\"\t007\",\"\ta;'=b\"\n'008,'Tis":         "2 007/a;=b + 3 008/'Tis",
		"sku,name\n=\"009\",'=1":                             "2 009/=1",
		"sku,notes,name,\nA,x,B,y\nC":                        "2 A/B + 3 C/ + notes + D",
		"sku,name\nA,Kettle, red":                            "2 A/KettleEXTRA_CELLS",
		"sku;name\n7,73123E+14;B\nA;#N/A":                    "2 /BROUNDED_NUMBER + 3 A/SPREADSHEET_ERROR",
		"A\tB\n\nC，D\nE  F G\n":                              "1 A/B + 3 C/D + 4 E/F G",
		"A,PAID,\"\t007\",1":                                 "NO_HEADER",
		"A,B,C":                                              "NO_HEADER",
		"sku,name,货号\nA,B,C":                                 "DUPLICATE_COLUMN",
		"name,price\nA,1":                                    "MISSING_COLUMN",
		"sku,name\n,\n":                                      "NO_ROWS",
		"sku,name\nA,\"open\nB,C":                            "BAD_QUOTES",
		"sku\tname\n2\"\t\"open\nB\tC":                       "BAD_QUOTES",
		"sku,name\nA,\uFFFD":                                 "DAMAGED_TEXT",
		"s\x00k\x00u\x00":                                    "DAMAGED_TEXT",
		"sku,name" + strings.Repeat(",x", 99):                "TOO_MANY_COLUMNS",
	} {
		assert.Equal(t, want, summary(pasted), "%q", pasted)
	}
}

func TestATableHasItsLimits(t *testing.T) {
	full := "sku,name\n" + strings.Repeat("A,B\n\n", table.MaxRows)
	read, err := table.Read(full, layout)
	require.NoError(t, err)
	assert.Len(t, read.Rows, table.MaxRows)
	assert.Equal(t, "TOO_MANY_ROWS", summary(full+"A,B\n\"never read"))
	assert.Equal(t, "TABLE_TOO_LARGE", summary(strings.Repeat("x", table.MaxBytes+1)))
}

func rowWith(t *testing.T, cell string) *table.Row {
	t.Helper()
	written, err := table.Write([][]string{{"sku", "name"}, {"A", cell}})
	require.NoError(t, err)
	read, err := table.Read(written, layout)
	require.NoError(t, err)
	return read.Rows[0]
}

func shown[V any](r *table.Row, value *V) string {
	if value == nil {
		return reasons(r)
	}
	return fmt.Sprint(*value)
}

func TestANumberHasOneMeaningOrIsRefused(t *testing.T) {
	for want, cells := range map[string][]string{
		"129950": {
			"CNY 1299.5", "CNY 1,299.50", "EUR 1.299,50 €", "EUR 1\u202f299,5", "CHF CHF 1’299.50", "CNY ￥１２９９。５", "CNY 1299.50元",
			"USD $1,299.50", "EGP ١٬٢٩٩٫٥", "JPY ¥129,950", "INR ₹1,299.50", "CNY \u200e1299,50",
		},
		"12345600":          {"INR 1,23,456.00"},
		"1299":              {"KWD " + table.PriceCell(money.Money{Minor: 1299, Currency: "KWD"})},
		"AMBIGUOUS_NUMBER":  {"CNY 1.299", "CNY 1,299", "KWD 1.299", "JPY 1.000"},
		"BAD_NUMBER":        {"CNY 1,2,3", "CNY 10²", "CNY 50%", "CNY free", "CNY 9-12", "CNY 1 2"},
		"OTHER_CURRENCY":    {"CNY $5", "CNY 5万", "EUR USD 5"},
		"TOO_MANY_DECIMALS": {"CNY 0.299", "JPY 1.5"},
		"NEGATIVE":          {"CNY −5"},
		"TOO_LARGE":         {"CNY 99999999999"},
	} {
		for _, cell := range cells {
			r := rowWith(t, cell[4:])
			assert.Equal(t, want, shown(r, r.Price("name", cell[:3])), cell)
		}
	}
	for cell, want := range map[string]string{"۱۲": "12", "12.00": "12", "1,200": "1200", "1 000": "1000", "1.000": "AMBIGUOUS_NUMBER", "1.5": "BAD_NUMBER", "2k": "BAD_NUMBER", "2147483648": "BAD_NUMBER"} {
		r := rowWith(t, cell)
		assert.Equal(t, want, shown(r, r.Int("name")), cell)
	}
}

func TestATimeHasOneMeaningOrIsRefused(t *testing.T) {
	berlin, err := table.Zone("Europe/Berlin")
	require.NoError(t, err)
	for want, cells := range map[string][]string{
		"2030-12-31 13:00:00 +0000 UTC": {
			"2030-12-31 14:00", "2030/12/31 14:00:00", "31.12.2030, 14:00", "12/31/2030 2:00 PM", "12/31/30 02:00\u202fpm", "31/12/2030 14:00",
			"2030年12月31日 14:00", "2030年12月31日下午2点", "２０３０－１２－３１　１４：００", "Dec 31, 2030 2:00 p.m.", "31 December 2030 14:00",
			"2030-12-31T13:00:00.000Z", "2030-12-31T21:00:00+08:00", "2030-12-31 09:30 -03:30",
		},
		"2030-04-03 22:00:00 +0000 UTC": {"03.04.2030 24:00", "04/04/2030 12:00 AM"},
		"2030-10-27 01:30:00 +0000 UTC": {"2030-10-27 02:30+01:00"},
		"AMBIGUOUS_DATE":                {"03/04", "03/04/2030 10:00", "3月4日 10:00", "30.12.31 10:00"},
		"BAD_DATE":                      {"2030-02-30 10:00", "47848.58", "10:00", "2030-12-31 24:01", "2030-12-31 13:00 PM", "1969-12-31 10:00", "2030-12-31 10:00 CST"},
		"NO_TIME_OF_DAY":                {"2030-12-31"},
		"SKIPPED_TIME":                  {"2030-03-31 02:30"},
		"REPEATED_TIME":                 {"2030-10-27 02:30"},
	} {
		for _, cell := range cells {
			r := rowWith(t, cell)
			assert.Equal(t, want, shown(r, r.Time("name", berlin)), cell)
		}
	}
	for _, name := range []string{"", "Local", "Etc/Unknown", "+25:00"} {
		_, err := table.Zone(name)
		assert.Error(t, err, name)
	}
}

func TestWrittenTextReadsBackAsTheSame(t *testing.T) {
	for _, value := range []string{"007", "=1+1", "a; =b", "#N/A", "1E+14", "'90s", `"Best" pot`, "a  b\tc", "two\n\nparagraphs;-", "May 1"} {
		assert.True(t, table.Same(&value, rowWith(t, table.ParagraphsCell(&value)).Text("name")), value)
	}
}

func TestFilesThatLibreOfficeSavedReadAlike(t *testing.T) {
	files, err := filepath.Glob("testdata/libreoffice-*")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		saved, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.Equal(t, "4 007/水壶, \"red\"; 2 l + 6 B/two\nlines + 7 C/SPREADSHEET_ERROR", summary(string(saved)), file)
		read, err := table.Read(string(saved), layout)
		require.NoError(t, err)
		for _, r := range read.Rows {
			assert.Equal(t, "129950", shown(r, r.Price("price", "EUR")), file)
			assert.Equal(t, "2030-12-31 14:00:00 +0000 UTC", shown(r, r.Time("start", time.UTC)), file)
		}
	}
}
