/**
 * What routes and refusals share on every server. Only {@link io.github.concurrencylimiter.spring.web.ServletRefusalWriter} and
 * {@link io.github.concurrencylimiter.spring.web.ReactiveRefusalWriter} are API: all else may change in any release.
 */
@NullMarked
package io.github.concurrencylimiter.spring.web;

import org.jspecify.annotations.NullMarked;
