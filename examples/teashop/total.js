const TAX_RATE = 0.08;

/** Prices are in cents. */
export function total(prices) {
  return prices.reduce((sum, price) => sum + price + Math.round(price * TAX_RATE), 0);
}
