package io.github.concurrencylimiter.spring.web;

import io.github.concurrencylimiter.Rejection;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/**
 * Writes the answer to a refused request on a servlet server. Declare one bean of this type to replace the default
 * problem document, both for routes and for rejections that the application does not handle.
 */
@FunctionalInterface
public interface ServletRefusalWriter {

    /**
     * Writes the refusal, on the request's thread. It is called by many threads at once, when the server is at its
     * busiest.
     *
     * @param request the refused request
     * @param response has no body yet; its status, {@code Retry-After} and {@code Cache-Control} are set, and may be
     *     changed
     * @param rejection why; its message holds live counts, which clients should not see
     */
    void write(HttpServletRequest request, HttpServletResponse response, Rejection rejection)
            throws IOException, ServletException;
}
