package io.github.concurrencylimiter.spring.web.servlet;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.spring.web.Refusals;
import io.github.concurrencylimiter.spring.web.ServletRefusalWriter;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;

/** Refuses requests on a servlet server. */
final class ServletRefusals implements SmartInitializingSingleton {

    private final Refusals refusals;
    private final ObjectProvider<ServletRefusalWriter> customWriter;
    private final ObjectProvider<MvcCors> cors;
    private volatile ServletRefusalWriter writer = (request, response, rejection) -> writeProblem(response);

    ServletRefusals(
            Refusals refusals, ObjectProvider<ServletRefusalWriter> customWriter, ObjectProvider<MvcCors> cors) {
        this.refusals = refusals;
        this.customWriter = customWriter;
        this.cors = cors;
    }

    /** Filters are made before the servlet context is ready, which is too early for the application's beans. */
    @Override
    public void afterSingletonsInstantiated() {
        customWriter.ifAvailable(custom -> writer = custom);
    }

    /** Refuses the request if a rejection caused the failure, and it is not too late. */
    boolean tryRefuse(HttpServletRequest request, HttpServletResponse response, Throwable failure)
            throws IOException, ServletException {
        CallRejectedException rejected = Refusals.causeOf(failure);
        if (rejected == null || response.isCommitted()) {
            return false;
        }
        if (request.getHeader(HttpHeaders.ORIGIN) != null
                && !response.containsHeader(HttpHeaders.ACCESS_CONTROL_ALLOW_ORIGIN)) {
            cors.ifAvailable(mvc -> mvc.addHeaders(request, response));
        }
        // Only a reset undoes getWriter(). The headers that filters have set, such as those of CORS, must outlive it.
        HttpHeaders headers = new HttpHeaders();
        for (String name : response.getHeaderNames()) {
            if (headers.getFirst(name) == null) {
                response.getHeaders(name).forEach(value -> headers.add(name, value));
            }
        }
        response.reset();
        response.setStatus(refusals.begin(rejected, headers).value());
        headers.forEach((name, values) -> {
            response.setHeader(name, values.get(0));
            values.stream().skip(1).forEach(value -> response.addHeader(name, value));
        });
        writer.write(request, response, rejected.rejection());
        return true;
    }

    private static void writeProblem(HttpServletResponse response) throws IOException {
        byte[] body = Refusals.body(response.getStatus());
        response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
        response.setContentLength(body.length);
        response.getOutputStream().write(body);
    }
}
