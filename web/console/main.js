import { startApp } from "../shared/shell.js";

startApp({ name: "seckill", routes: {}, links: () => [] });
