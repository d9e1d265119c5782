import { CLOUD_FORMATS } from '../catalog/cloud.js';
import { COMMON_LOG_FORMATS } from '../catalog/common-log.js';
import { JSON_FORMATS } from '../catalog/json.js';
import { VENDOR_FORMATS } from '../catalog/vendors.js';
import type { Format } from '../format.js';

/** The built-in formats, in the order in which detection tries them. */
export const FORMATS: readonly Format[] = [...COMMON_LOG_FORMATS, ...VENDOR_FORMATS, ...CLOUD_FORMATS, ...JSON_FORMATS];
