package io.github.concurrencylimiter.spring.web.servlet;

import io.github.concurrencylimiter.CallScope;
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
 * Surrounds the whole of a request. It sees when the response ends, and refuses a request that was rejected where Spring MVC
 * cannot see it: in a filter, or in another servlet. It comes right after Boot's observation filter, which thus records the
 * refusal's status.
 */
@FilterRegistration(
        order = Ordered.HIGHEST_PRECEDENCE + 2,
        dispatcherTypes = {DispatcherType.REQUEST, DispatcherType.ASYNC})
final class OuterFilter implements Filter {

    private final ServletRefusals refusals;

    OuterFilter(ServletRefusals refusals) {
        this.refusals = refusals;
    }

    @Override
    @SuppressWarnings("try") // The entry is only there to be closed.
    public void doFilter(ServletRequest servletRequest, ServletResponse servletResponse, FilterChain chain)
            throws IOException, ServletException {
        HttpServletRequest request = (HttpServletRequest) servletRequest;
        HttpServletResponse response = (HttpServletResponse) servletResponse;
        RequestPermits.during(request, response, permits -> {
            try (CallScope.Entry task = CallScope.beginTask()) {
                chain.doFilter(request, response);
            } catch (IOException | ServletException | RuntimeException failure) {
                if (!refusals.tryRefuse(request, response, failure)) {
                    throw failure;
                }
            }
        });
    }
}
