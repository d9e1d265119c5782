import type { Format } from '../format.js';
import { CLOUD_FORMATS } from './cloud.js';
import { COMMON_LOG_FORMATS } from './common-log.js';
import { JSON_FORMATS } from './json.js';
import { VENDOR_FORMATS } from './vendors.js';

/** The built-in formats, in the order in which detection tries them. */
export const FORMATS: readonly Format[] = [...COMMON_LOG_FORMATS, ...VENDOR_FORMATS, ...CLOUD_FORMATS, ...JSON_FORMATS];
