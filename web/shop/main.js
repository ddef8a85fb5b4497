import { startApp } from "../shared/shell.js";
import { listView } from "./list.js";
import { orderView } from "./order.js";
import { ordersView } from "./orders.js";
import { returnFromPayPage } from "./pay.js";
import { saleView } from "./sale.js";
import { t } from "./words.js";

returnFromPayPage();
startApp({
  routes: { "/": listView, "/sales/:id": saleView, "/orders": ordersView, "/orders/:id": orderView },
  publicRoutes: ["/", "/sales/:id"],
  links: () => [
    ["/", t("sales")],
    ["/orders", t("myOrders")],
  ],
});
