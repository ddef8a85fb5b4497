package catalog

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"seckill/ent/column"
	"seckill/ent/sale"
	"seckill/internal/platform/fault"
	"seckill/internal/platform/table"
)

// The columns of a table of sales, by their English names.
const (
	colSKU                 = "sku"
	colName                = "name"
	colVariant             = "variant"
	colVariantSKU          = "variant_sku"
	colRegularPrice        = "regular_price"
	colSalePrice           = "sale_price"
	colCurrency            = "currency"
	colUnits               = "units"
	colStart               = "start"
	colEnd                 = "end"
	colVariantRegularPrice = "variant_regular_price"
	colVariantSalePrice    = "variant_sale_price"
	colStock               = "stock"
	colLimit               = "per_buyer_limit"
	colPayWithin           = "pay_within_seconds"
	colCaptcha             = "captcha"
	colAdmission           = "admission"
	colClosesAtDraw        = "closes_at_draw"
	colPassUntil           = "pass_until"
	colTitle               = "title"
	colDetail              = "detail"
	colImageURL            = "image_url"
	colSaleID              = "sale_id"
)

// The words that clear a term, and those that keep a sale to the holders of passes until its end.
const (
	wordsForNone = "none,unlimited,无,不限"
	wordsForEnd  = "end,members only,结束,仅限会员"
)

var salesLayout = table.Layout{
	Needed: [][]string{{colSKU, colSaleID}, {colStart, colSaleID}},
	Columns: []table.Column{
		{Name: colSKU, Chinese: "商品编码", Aliases: "goods sku,product sku,货号,商品SKU,商家编码"},
		{Name: colName, Chinese: "商品名称", Aliases: "goods,goods name,product,product name,名称,商品,商品名"},
		{Name: colVariant, Chinese: "规格", Aliases: "variant name,size,规格名称,尺码"},
		{Name: colVariantSKU, Chinese: "规格编码", Aliases: "规格SKU,规格货号"},
		{Name: colRegularPrice, Chinese: "原价", Aliases: "list price,original price,日常价"},
		{Name: colSalePrice, Chinese: "秒杀价", Aliases: "flash price,活动价,抢购价"},
		{Name: colCurrency, Chinese: "币种", Aliases: "货币"},
		{Name: colUnits, Chinese: "数量", Aliases: "quantity,qty,sale stock,秒杀数量,秒杀库存,活动库存,件数"},
		{Name: colStart, Chinese: "开始时间", Aliases: "starts,starts at,start time,开始"},
		{Name: colEnd, Chinese: "结束时间", Aliases: "ends,ends at,end time,结束"},
		{Name: colVariantRegularPrice, Chinese: "规格原价"},
		{Name: colVariantSalePrice, Chinese: "规格秒杀价"},
		{Name: colStock, Chinese: "商品库存", Aliases: "goods stock,库存"},
		{Name: colLimit, Chinese: "每人限购", Aliases: "limit,limit per buyer,限购"},
		{Name: colPayWithin, Chinese: "付款时限（秒）", Aliases: "支付时限（秒）"},
		{Name: colCaptcha, Chinese: "验证码", Aliases: "captcha kinds"},
		{Name: colAdmission, Chinese: "抢购方式"},
		{Name: colClosesAtDraw, Chinese: "抽签后截止"},
		{Name: colPassUntil, Chinese: "通行证截止时间"},
		{Name: colTitle, Chinese: "标题", Aliases: "商品标题"},
		{Name: colDetail, Chinese: "详情", Aliases: "description,商品详情"},
		{Name: colImageURL, Chinese: "图片地址", Aliases: "image,picture,图片"},
		{Name: colSaleID, Chinese: "活动ID", Aliases: "活动编号"},
	},
}

var (
	admissions = []table.Choice[sale.Admission]{
		{Value: sale.AdmissionFirstCome, Words: "FIRST_COME,先到先得"},
		{Value: sale.AdmissionLine, Words: "LINE,排队,抽签"},
	}
	captchas = []table.Choice[column.CaptchaKinds]{
		{Words: "none,no,无,否"},
		{Value: column.Picture, Words: "PICTURE,图片"},
		{Value: column.ProofOfWork, Words: "PROOF_OF_WORK,工作量证明"},
		{Value: column.Picture | column.ProofOfWork, Words: "PICTURE or PROOF_OF_WORK,PICTURE PROOF_OF_WORK,PROOF_OF_WORK PICTURE,图片或工作量证明"},
	}
)

// The columns that stand for the input fields of goods and of a sale. A variant's field has a dot before it.
var (
	goodsColumns = map[string]string{
		"sku": colSKU, "name": colName, "title": colTitle, "detail": colDetail, "imageUrl": colImageURL, "price": colRegularPrice,
		"stock": colStock, "variants": colVariant, ".name": colVariant, ".sku": colVariantSKU, ".stock": colStock,
	}
	saleColumns = map[string]string{
		"price": colSalePrice, "stock": colUnits, "endsAt": colEnd, "perBuyerLimit": colLimit, "payWithinSeconds": colPayWithin,
		"closesAtDraw": colClosesAtDraw, "passUntil": colPassUntil, "variants": colVariant, ".price": colSalePrice, ".stock": colUnits,
	}
)

var variantField = regexp.MustCompile(`^variants\[(\d+)\](\.\w+)$`)

// blame notes the catalog's refusal on rows, under the column of its field. That of a variant goes to the variant's rows, if it has any.
func blame(rows []*SaleRow, err error, columns map[string]string, variantAt func(index int) uuid.UUID) {
	if err == nil {
		return
	}
	for _, refusal := range fault.As(err).List() {
		field, guilty := refusal.Field, rows
		if parts := variantField.FindStringSubmatch(field); parts != nil {
			index, _ := strconv.Atoi(parts[1])
			field = parts[2]
			if own := byVariant(rows)[variantAt(index)]; own != nil {
				guilty = own
			}
		}
		moved := refusal.At(columns[field])
		if rest, named := strings.CutPrefix(moved.Message, refusal.Field+" "); named && moved.Field != "" {
			moved.Message = moved.Field + " " + rest
		}
		moved.Others = nil
		refuseAll(guilty, moved)
	}
}

func refuseAll(rows []*SaleRow, err error) {
	for _, r := range rows {
		r.Refuse(err)
	}
}

func byVariant(rows []*SaleRow) map[uuid.UUID][]*SaleRow {
	grouped := map[uuid.UUID][]*SaleRow{}
	for _, r := range rows {
		grouped[r.variant] = append(grouped[r.variant], r)
	}
	return grouped
}

// agreed returns what those of some rows say that have a cell in a column, and refuses any that differs from the first.
func agreed[Value comparable](rows []*SaleRow, column string, read func(*SaleRow, string) *Value) (value *Value) {
	first := 0
	for _, r := range rows {
		switch own := read(r, column); {
		case own == nil:
		case value == nil:
			value, first = own, r.Number
		case *own != *value:
			r.Refuse(fault.Invalid(column, "ROWS_DIFFER", "differs from that of row {row}", first))
		}
	}
	return value
}

// noteChange says on rows that a column replaces a stored value.
func noteChange(rows []*SaleRow, column string) {
	for _, r := range rows {
		if !slices.Contains(r.Changes, column) {
			r.Changes = append(r.Changes, column)
		}
	}
}

func errEmpty(column, what string) error {
	return fault.Invalid(column, "EMPTY", "is needed for "+what)
}

func filled(cell string) *string {
	if cell == "" {
		return nil
	}
	return &cell
}

func (r *SaleRow) text(column string) *string { return filled(r.Text(column)) }
func (r *SaleRow) code(column string) *string { return filled(r.Code(column)) }

func (r *SaleRow) price(column string) *int64 {
	if r.currency == "" {
		return nil
	}
	return r.Price(column, r.currency)
}
