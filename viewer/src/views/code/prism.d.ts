// Prism without the languages and plug-ins that its main file brings.
declare module "prismjs/components/prism-core" {
  import * as Prism from "prismjs";
  export default Prism;
}
declare module "prismjs/components/*";
