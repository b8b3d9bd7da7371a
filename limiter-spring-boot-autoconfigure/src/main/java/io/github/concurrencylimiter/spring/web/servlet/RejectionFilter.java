package io.github.concurrencylimiter.spring.web.servlet;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.boot.web.servlet.FilterRegistration;
import org.springframework.core.Ordered;

/**
 * Refuses a request that was rejected where Spring MVC cannot see it: in a filter, or in another servlet. It comes right
 * after Boot's observation filter, which thus records the refusal's status.
 */
@FilterRegistration(
        order = Ordered.HIGHEST_PRECEDENCE + 2,
        dispatcherTypes = {DispatcherType.REQUEST, DispatcherType.ASYNC})
final class RejectionFilter implements Filter {

    private final ServletRefusals refusals;

    RejectionFilter(ServletRefusals refusals) {
        this.refusals = refusals;
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        try {
            chain.doFilter(request, response);
        } catch (IOException | ServletException | RuntimeException failure) {
            if (!refusals.tryRefuse((HttpServletRequest) request, (HttpServletResponse) response, failure)) {
                throw failure;
            }
        }
    }
}
