export interface ServeFlags {
  at?: string;
  port?: number;
  open?: boolean;
  root?: string[];
  json?: boolean;
}
