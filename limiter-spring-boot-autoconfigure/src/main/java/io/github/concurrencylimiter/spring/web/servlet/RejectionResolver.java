package io.github.concurrencylimiter.spring.web.servlet;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/** Refuses a request whose controller was rejected. It has no order, so Spring MVC asks it last. */
final class RejectionResolver implements HandlerExceptionResolver {

    private static final Log LOG = LogFactory.getLog(RejectionResolver.class);

    private final ServletRefusals refusals;

    RejectionResolver(ServletRefusals refusals) {
        this.refusals = refusals;
    }

    @Override
    public @Nullable ModelAndView resolveException(
            HttpServletRequest request, HttpServletResponse response, @Nullable Object handler, Exception failure) {
        try {
            return refusals.tryRefuse(request, response, failure) ? new ModelAndView() : null;
        } catch (IOException gone) {
            LOG.debug("A refusal could not be sent", gone);
            return new ModelAndView();
        } catch (ServletException broken) {
            throw new IllegalStateException("The ServletRefusalWriter failed", broken);
        }
    }
}
