import { nameIn, type Schema } from '../options.js';
import { dimension } from '../query/dimensions.js';
import { type MeasureName, measureNamed } from '../query/measures.js';
import { columnType } from '../query/request-columns.js';

/* Schemas for the options that name a measure, a dimension or a column. */

export const measureName: Schema<MeasureName> = nameIn(measureNamed);

export const dimensionName: Schema<string> = nameIn((name) => dimension(name).name);

export const columnName: Schema<string> = nameIn((name) => {
  columnType(name);
  return name;
});
