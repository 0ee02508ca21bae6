// What bundle.mjs lets us import.
declare module "*.css";
declare module "worker:*" {
  const script: string;
  export default script;
}
