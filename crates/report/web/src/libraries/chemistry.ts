// Only pages that draw molecules have this. Its size is why it is apart from the charts.
import { Molecule, SmilesParser } from "openchemlib";

Object.assign(globalThis, { chemistry: { openchemlib: { Molecule, SmilesParser } } });
