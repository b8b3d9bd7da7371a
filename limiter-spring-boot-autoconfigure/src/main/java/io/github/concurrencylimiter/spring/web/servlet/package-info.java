/** Routes and refusals on a servlet server. Not API. */
@NullMarked
package io.github.concurrencylimiter.spring.web.servlet;

import org.jspecify.annotations.NullMarked;
