package io.github.concurrencylimiter.spring.web.servlet;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.http.server.RequestPath;
import org.springframework.web.cors.CorsConfigurationSource;
import org.springframework.web.servlet.HandlerExecutionChain;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.util.ContentCachingResponseWrapper;
import org.springframework.web.util.ServletRequestPathUtils;

/** Gives a request that never reached Spring MVC the CORS headers that it would have had there. */
final class MvcCors {

    private static final Log LOG = LogFactory.getLog(MvcCors.class);

    private final ObjectProvider<HandlerMapping> mappings;

    MvcCors(ObjectProvider<HandlerMapping> mappings) {
        this.mappings = mappings;
    }

    void addHeaders(HttpServletRequest request, HttpServletResponse response) {
        RequestPath previous = (RequestPath) request.getAttribute(ServletRequestPathUtils.PATH_ATTRIBUTE);
        try {
            ServletRequestPathUtils.parseAndCache(request);
            for (HandlerMapping mapping : mappings.orderedStream().toList()) {
                HandlerExecutionChain chain = mapping.getHandler(request);
                if (chain != null) {
                    // The wrapper keeps back the 403 that Spring writes to an origin that is not allowed.
                    applyCors(chain, request, new ContentCachingResponseWrapper(response));
                    return;
                }
            }
        } catch (Exception unmapped) {
            LOG.debug("A refused request has no handler, and so no CORS headers", unmapped);
        } finally {
            ServletRequestPathUtils.setParsedRequestPath(previous, request);
        }
    }

    private static void applyCors(HandlerExecutionChain chain, HttpServletRequest request, HttpServletResponse response)
            throws Exception {
        for (HandlerInterceptor interceptor : chain.getInterceptorList()) {
            if (interceptor instanceof CorsConfigurationSource) {
                interceptor.preHandle(request, response, chain.getHandler());
            }
        }
    }
}
