// The units in the form of a sale: one number, or a number and a price for each variant.

import { invalid } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { field } from "../shared/form.js";
import { formatMoney } from "../shared/format.js";
import { optionalPriceInput, readOptionalPrice } from "./amount.js";
import { ownAmount } from "./model.js";
import { stockOf, wholeNumber } from "./parts.js";
import { renumbering } from "./variants.js";
import { t } from "./words.js";

/**
 * @param {import("./model.js").Goods} goods
 * @param {import("./model.js").Sale} [sale]
 */
export function offerFields(goods, sale) {
  const { currency } = goods.price;
  const total = wholeNumber("stock", sale?.stock, { min: 1, required: true });
  const rows = goods.variants.map((variant, index) => {
    const place = sale?.variants.findIndex((offered) => offered.variant.id === variant.id) ?? -1;
    const before = sale?.variants[place];
    const price = optionalPriceInput(`priceOf.${variant.id}`, sale?.price.currency === currency ? ownAmount(before?.price, sale.price) : "");
    return { variant, price, units: wholeNumber(`units.${variant.id}`, before?.stock), place: before ? place : goods.variants.length + index };
  });
  // A sale keeps its own order of variants until one is added to it.
  const offered = () => {
    const filled = rows.filter(({ units }) => units.value);
    return filled.every(({ place }) => place < goods.variants.length) ? filled.sort((a, b) => a.place - b.place) : filled;
  };
  const fields = rows.flatMap(({ variant, units, price }) => [
    field(variant.name, units, stockOf(variant)),
    field(t("priceOfVariant", { name: variant.name }), price, t("priceOfVariantHint", { regular: formatMoney(variant.price) })),
  ]);
  return {
    element: rows.length
      ? h("fieldset", {}, h("legend", {}, t("units")), h("p", { class: "hint" }, t("unitsOfVariants")), h("div", { class: "variant-units" }, fields))
      : field(t("units"), total, stockOf(goods)),
    read() {
      const variants = offered().map(({ variant, units }) => ({ variant, stock: units.valueAsNumber }));
      return { variants, stock: rows.length ? variants.reduce((sum, { stock }) => sum + stock, 0) : Number(total.value) };
    },
    variantsInput() {
      if (rows.length && !offered().some(({ units }) => units.valueAsNumber > 0)) throw invalid(rows[0].units.name, "NO_VARIANT_OFFERED");
      return offered().map(({ variant, units, price }) => ({ variantId: variant.id, stock: units.valueAsNumber, price: readOptionalPrice(price, currency) }));
    },
    renumber: renumbering((i, name) => (name === "price" ? offered()[i]?.price : offered()[i]?.units)?.name),
  };
}
