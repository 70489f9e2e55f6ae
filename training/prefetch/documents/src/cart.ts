import { Item } from "./types";

export const FREE_SHIPPING_FROM = 49;
const VAT_RATE = 0.23;
const MAX_QUANTITY = 20;

export function subtotal(items: Item[]): number {
  return items.reduce((sum, item) => sum + item.price * item.quantity, 0);
}

// Coupons never stack: the largest one wins.
export function applyCoupons(total: number, coupons: number[]): number {
  return total - Math.max(0, ...coupons);
}

export function addItem(items: Item[], item: Item): Item[] {
  if (item.quantity > MAX_QUANTITY) {
    throw new RangeError("too many of one item");
  }
  return [...items, item];
}

export function saveCart(items: Item[]): void {
  localStorage.setItem("cart-v3", JSON.stringify(items));
}

export function formatPrice(cents: number): string {
  return new Intl.NumberFormat("pt-PT", { style: "currency", currency: "EUR" }).format(cents / 100);
}
