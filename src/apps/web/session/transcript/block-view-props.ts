import type { Block } from "../../../../transcript/blocks.js";
import type { Item } from "../../../view-model/items.js";

export interface BlockViewProps<Body extends Block = Block> {
  item: Item;
  body: Body;
  /** The search is at this block, so long content shows enough to have its matches. */
  finds: RegExp | undefined;
  onToggle(): void;
}
